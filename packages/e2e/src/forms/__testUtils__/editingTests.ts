import { pathOf, type submittingStack } from './submittingStack';

/** Changes to a resource in Git. They share the caller's Backstage. */
export function editingTests(forms: ReturnType<typeof submittingStack>) {
  const { stack, call, send, file } = forms;

  describe('an edit', () => {
    it('starts on the component, is for its owner, and keeps the rest of the file', async () => {
      const { body: preview } = await send('preview', { name: 'cart' });
      const { body: made } = await send('apply', { name: 'cart' }, 'payments');
      await stack.clusters.staging.admin.apply(preview.children[0].object);
      await stack.eventually('cart', {
        spec: { owner: expect.stringContaining('payments') },
      });
      expect(
        (await stack.json(made.pollUrl.replace(stack.backstage.url, ''))).phase,
      ).toBe('deployed');

      const byHand = `# Reviewed\n${await file(made.path)}  mode: 0644 # octal\n`;
      await stack.git.commit({ [made.path]: byHand });
      const formsOf = async (team: string) =>
        (await call('/api/capstan/entities/component/default/cart/forms', team))
          .body;
      const { resources, problems } = await formsOf('payments');
      expect(problems).toEqual([]);
      const [opened] = resources;
      expect(opened).toMatchObject({
        canEdit: true,
        values: { name: 'cart', image: 'shop:1' },
      });
      expect((await formsOf('retail')).error.name).toBe('NotAllowedError');

      const edit = (version: string, team: string) =>
        send(
          `apply?version=${version}`,
          { ...opened.values, image: 'shop:2' },
          team,
        );
      expect((await edit(opened.version, 'retail')).status).toBe(403);
      expect(
        (
          await send(
            'apply?update=true',
            { name: 'cart', team: 'retail' },
            'retail',
          )
        ).status,
      ).toBe(403);
      expect((await edit(made.version, 'payments')).status).toBe(409);
      expect((await edit(opened.version, 'payments')).status).toBe(200);
      expect(await file(made.path)).toBe(byHand.replace('shop:1', 'shop:2'));

      // As after a lost answer.
      expect(await edit(opened.version, 'payments')).toMatchObject({
        status: 200,
        body: { changed: false, repeated: true },
      });
    });

    it('writes neither false nor a default that the resource leaves out', async () => {
      const text = `apiVersion: platform.myorg.io/v1
kind: Shop
metadata: {name: terse, namespace: apps, labels: {team: payments}}
spec:
  image:   shop:1
`;
      await stack.git.commit({ [pathOf('terse')]: text });
      const edit = (image: string) =>
        send('apply?update=true', { name: 'terse', image });
      expect((await edit('shop:1')).body.changed).toBe(false);
      await edit('shop:2');
      expect(await file(pathOf('terse'))).toBe(
        text.replace('shop:1', 'shop:2'),
      );
    });
  });
}
