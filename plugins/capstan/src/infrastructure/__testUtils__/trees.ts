export const node = (kind: string, name: string, fields = {}) => ({
  cluster: 'eu-1',
  group: 'example.com',
  apiVersion: 'example.com/v1',
  kind,
  namespace: '',
  name,
  role: 'managed',
  health: 'healthy',
  message: '',
  children: [],
  ...fields,
});

/** A claim and its composite, whose causes are the parts that are marked so. */
export const database = (parts, fields = {}) => ({
  ...node('Database', 'orders', {
    children: [node('XDatabase', 'orders-x', { children: parts })],
  }),
  environment: 'production',
  causes: parts
    .filter(it => it.isCause)
    .map(it => ({ ...it, object: it, title: `${it.kind} ${it.name} fails` })),
  ...fields,
});
