import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { capstanSchema } from './schema';

const docs = join(__dirname, '../../../../docs');

const examples = readdirSync(docs, { recursive: true, encoding: 'utf8' })
  .filter(page => page.endsWith('.md'))
  .flatMap(page =>
    [...readFileSync(join(docs, page), 'utf8').matchAll(/```yaml\n([^]*?)```/g)]
      .map(([, text]) => ({ page, text }))
      .filter(({ text }) => /^ *capstan:$/m.test(text)),
  );

it.each(examples)('accepts a config example of $page', ({ text }) => {
  expect(capstanSchema.safeParse(parse(text).capstan).error).toBeUndefined();
});
