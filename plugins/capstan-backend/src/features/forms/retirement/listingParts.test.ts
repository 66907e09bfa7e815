import { partsOfTree } from './parts';

const node = (group: string, kind: string, more = {}) => ({
  cluster: 'staging',
  group,
  kind,
  namespace: '',
  name: 'shop',
  children: [],
  ...more,
});

it('warns that a namespace takes all that is in it', () => {
  const children = [
    node('', 'Namespace'),
    node('', 'Namespace', { name: 'gone', absence: 'missing' }),
    node('servicebus.example.com', 'Namespace'),
  ];
  const { warnings } = partsOfTree({}, node('kro.run', 'Tenant', { children }));
  expect(warnings).toEqual([
    expect.stringContaining('All that is in the namespace shop in staging'),
  ]);
});
