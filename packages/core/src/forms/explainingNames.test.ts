import { reviewInput } from '.';
import type { Fields } from '../kubernetes';
import { target } from './__testUtils__/katalogs';

function messagesOf(service: Fields | undefined, input: Fields) {
  const form = target({
    serve: { fields: { image: { label: 'Image' } } },
    operatorBox: {
      onReconcile: {
        deployments: [{ image: '{{ .spec.image }}', port: 80 }],
        services: service ? [service] : [],
      },
    },
  });
  return reviewInput(form, { image: 'a', ...input }, {}).violations.map(
    ({ key, message }) => `${key}: ${message}`,
  );
}

const SAME = { name: '{{ .metadata.name }}' };
const FROM_A_LETTER =
  'lower-case letters, digits or "-", starting with a letter and not ending with "-"';

it.each<[string, Fields, number]>([
  ['3d-viewer', SAME, 63],
  ['Reviews', SAME, 63],
  ['a.b', SAME, 63],
  ['a'.repeat(60), {}, 59],
])('tells %s the rule that its Service sets', (name, service, room) => {
  expect(messagesOf(service, { name })).toEqual([
    `name: name "${name}" is not valid: it must be at most ${room} ${FROM_A_LETTER}`,
  ]);
});

it.each([undefined, { name: 'web-{{ .metadata.name }}' }])(
  'takes a digit first with the Service %j',
  service => {
    expect(messagesOf(service, { name: '3d-viewer' })).toEqual([]);
  },
);

it('tells of other faults in a child without the keys of the Katalog', () => {
  const sometimes = { when: [{ field: 'image', equals: 'a' }] };
  expect(messagesOf(sometimes, { name: '3d' })).toEqual([
    `name: Name would name a Service "3d-svc", but that name must be at most 63 ${FROM_A_LETTER}`,
  ]);
  expect(messagesOf(SAME, { name: 'a', image: 'a b' })).toEqual([
    'image: Image gives "a b", which must be an image, without spaces',
  ]);
});
