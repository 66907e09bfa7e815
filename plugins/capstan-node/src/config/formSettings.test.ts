import { ConfigReader } from '@backstage/config';
import type { JsonObject } from '@backstage/types';
import { targetSettings } from './forms';
import { readCapstanConfig } from './readCapstanConfig';

const read = (forms: JsonObject) =>
  readCapstanConfig(new ConfigReader({ capstan: { forms } })).forms;

it("gives a target the shared remote, but not that one's password to another", () => {
  const config = read({
    git: {
      url: 'https://a.example/r.git',
      password: 'hush',
      folder: './apps/',
    },
    targets: [
      { target: 'near', git: { pullRequest: 'GitHub' } },
      { target: 'far', git: { url: 'https://b.example/r.git' } },
    ],
  });
  expect(targetSettings(config, 'near')).toMatchObject({
    delivery: 'github',
    git: { password: 'hush', folder: 'apps' },
  });
  expect(targetSettings(config, 'far').git).toEqual({
    url: 'https://b.example/r.git',
    folder: 'apps',
    file: '{target}/{namespace}/{name}.yaml',
  });
});

it('writes nowhere unless it is told to', () => {
  expect(
    targetSettings(read({ cluster: 'eu-1' }), 'shop').delivery,
  ).toBeUndefined();
});

it.each<[JsonObject, string]>([
  [{ git: { folder: 'apps/../..' } }, 'git.folder'],
  [{ git: { folder: '.git/hooks' } }, 'git.folder'],
  [{ git: { file: '../{name}.yaml' } }, 'git.file'],
  [{ git: { file: 'all.yaml' } }, 'git.file'],
  [{ git: { url: 'https://me:hush@a.example/r.git' } }, 'git.url'],
  [{ katalogs: [{}] }, 'katalogs[0]'],
  [{ targets: [{ target: 'shop', directApply: true }] }, 'targets[0].cluster'],
])('refuses %j by name', (forms, key) => {
  expect(() => read(forms)).toThrow(`capstan.forms.${key}: expected`);
});
