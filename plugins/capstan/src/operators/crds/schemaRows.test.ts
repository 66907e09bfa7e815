import { schemaRows } from './schemaRows';

const field = (name, more = {}) => ({
  name,
  type: 'object',
  required: false,
  ...more,
});
const parent = (name, ...children) => field(name, { children });

const FIELDS = [
  parent(
    'spec',
    parent('issuerRef', field('kind'), field('group')),
    field('duration', { description: 'How long the certificate lasts.' }),
  ),
  parent('status', field('notAfter')),
];

const idsOf = (search, chosen = {}, fields = FIELDS) =>
  schemaRows(fields, search, new Map(Object.entries(chosen))).map(it => it.id);

describe('the rows of a schema tree', () => {
  it('starts with only spec open', () => {
    expect(schemaRows(FIELDS, '', new Map())).toMatchObject([
      { id: '/spec', level: 1, parent: undefined, isOpen: true },
      { id: '/spec/issuerRef', level: 2, parent: '/spec', isOpen: false },
      { id: '/spec/duration', level: 2, parent: '/spec', isOpen: undefined },
      { id: '/status', level: 1, parent: undefined, isOpen: false },
    ]);
  });

  it('follows what the reader opened and closed', () => {
    expect(idsOf('', { '/spec': false, '/status': true })).toEqual([
      '/spec',
      '/status',
      '/status/notAfter',
    ]);
  });

  it('keeps only the matches of a search and the way to them', () => {
    expect(schemaRows(FIELDS, 'KIND', new Map())).toMatchObject([
      { id: '/spec', isMatch: false },
      { id: '/spec/issuerRef', isMatch: false },
      { id: '/spec/issuerRef/kind', isMatch: true },
    ]);
  });

  it('needs every word, in the name or the description', () => {
    expect(idsOf('lasts duration')).toEqual(['/spec', '/spec/duration']);
    expect(idsOf('lasts kind')).toEqual([]);
  });

  it('shows all the fields of a match once it is opened', () => {
    expect(idsOf('issuer')).toEqual(['/spec', '/spec/issuerRef']);
    expect(idsOf('issuer', { '/spec/issuerRef': true }).slice(2)).toEqual([
      '/spec/issuerRef/kind',
      '/spec/issuerRef/group',
    ]);
  });

  it('tells a nested field from a name with a slash', () => {
    const fields = [parent('a', field('b')), field('a/b')];
    expect(idsOf('', { '/a': true }, fields)).toEqual(['/a', '/a/b', '/a%2Fb']);
  });
});
