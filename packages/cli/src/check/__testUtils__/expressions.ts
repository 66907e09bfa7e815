import fc from 'fast-check';

// A typed grammar of CEL. In a form, `$int` stands for any expression of that type.

const words = text => text.trim().split(/\s+/);
const quoted = texts => texts.map(text => JSON.stringify(text));
const forms = text => text.trim().split(/\s*(?:\n|;;)\s*/);

/** The `spec` of the object that the expressions read. */
export const SPEC = {
  count: 3,
  ratio: 0.5,
  on: true,
  text: 'héllo wörld',
  nothing: null,
  empty: [],
  numbers: [3, 1, 2, 1],
  mixed: [1, 'a', 2.5, null, [1]],
  words: ['b', 'a'],
  nested: { inner: { name: 'x' } },
};

const TEXTS = [
  '',
  'a',
  'ab',
  'a,b,,c',
  ' Pad\t',
  'héllo',
  '😀x😀',
  '\uff5e',
  'aaa',
  'x"y\\',
  '12',
  '-7',
  '1.5',
  '1e3',
  'true',
  '+3',
  'A-b.C',
];

const LEAVES = {
  bool: words('true false'),
  int: words(
    '0 1 2 3 -1 -5 10 255 0x10 9223372036854775807 -9223372036854775808',
  ),
  small: words('0 1 2 3 -1 5 20'),
  uint: words('0u 1u 7u 18446744073709551615u'),
  double: words('0.0 1.0 .5 2.5 -1.5 1e6 123456.789 1e-5 1e21 0.125 1e308'),
  string: [...quoted(TEXTS), '"\\u0085a\\ufeff"'],
  bytes: words(`b'' b'ab' b'\\xff' b'\\303\\251' b'é'`),
  ints: ['[1, 2, 3]', '[3, 1, 3]', '[0]', '[1].filter(i, false)'],
  strings: ["['a', 'b']", "['b', '', 'é']", "['a']"],
  map: ["{'a': 1}", "{'a': 1, 'ab': 2}"],
  // The order of a map's keys is random on the server.
  entry: ["{'a': 1}", "{'ab': 0}"],
  optional: ['optional.of(1)', 'optional.of(0)', "{'a': 1}.?b"],
  dyn: [
    ...Object.keys(SPEC),
    'missing',
    'nested.inner',
    'nested.inner.name',
  ].map(path => `object.spec.${path}`),
  field: words('name inner missing'),
  key: quoted(['a', 'ab', 'inner', 'name']),
  regex: quoted([
    'a',
    'a*',
    '^a.*',
    '[a-z]+',
    '\\d+',
    '(?i)HÉ',
    '\\pL',
    'b|',
    '.',
    '',
    '^$',
    '[[:alpha:]]{2}',
    '\\bw',
  ]),
  quantityText: quoted([
    ...words(
      '0 1 100m 1000m 1.5 1.0 1k 1.5k 1Ki 1.5Gi 512Mi 1Gi 1024Mi 100Gi 1Ti 10Ti 8Ei 1e3 1E3 1e-3 12e6 5n 0.1n -1 -2Mi +1 .5 5. 1K 1mi abc Mi 1e 9223372036854775807 999999999999999999 10E',
    ),
    '',
    '1 Gi',
  ]),
  urlText: quoted([
    ...words(
      'https://example.com HTTP://Example.com:80/a/../b https://u:p@example.com:8443/a%2Fb?k=1&k=2&x#top /path?a=b+c&d=%zz https://[::1]:80/ https://[::1] example.com ../a mailto:a@example.com https://a:b/ https://example.com/é https://example.com/%zz //example.com/a * file:///etc https://example.com#f https://example.com:/?a;b :x',
    ),
    '',
    'https://example.com/a b',
    'https://a b/',
  ]),
  ipText: quoted([
    ...words(
      '127.0.0.1 10.1.2.3 0.0.0.0 255.255.255.255 224.0.0.1 224.1.0.1 169.254.1.1 010.1.1.1 1.2.3 1.2.3.256 :: ::1 fe80::1 ff02::1 ff12::1 2001:db8::1 2001:DB8:0:0:0:0:0:1 2001:db8:0:1:1:1:1:1 1:0:0:2:0:0:0:3 ::ffff:1.2.3.4 ::1.2.3.4 fe80::1%eth0 1::2::3 1:2:3:4:5:6:7:: 00001::',
    ),
    '',
  ]),
  cidrText: quoted(
    words(
      '10.0.0.0/8 10.1.2.3/16 10.1.0.0/16 0.0.0.0/0 127.0.0.1/32 10.0.0.0/33 10.0.0.0/08 10.0.0.0 2001:db8::/32 2001:db8::1/64 ::/0 ::ffff:1.2.3.4/120',
    ),
  ),
  versionText: quoted([
    ...words(
      '1.2.3 1.10.0 0.0.0 1.2.3-alpha 1.2.3-alpha.1 1.2.3-1 1.2.3-01 1.2.3-a-b+c.01 1.2.3+x v1.2.3 v1 1.2 01.02.03 1.2-rc 1.2.3.4 1.2.3- 1..3 a.b.c 1.0.00-x',
    ),
    '',
  ]),
  name: quoted([
    ...words(
      'a my-name my.name My_Name a- -a 1a a/b example.com/Name /a a/ a/b/c A.B/c YQ== YQ YWJj 2024-02-29 2023-02-29 2024-01-02T03:04:05Z 2024-01-02t03:04:05.5+01:00 2024-01-02T25:04:05Z 123e4567-e89b-12d3-a456-426614174000 123e4567e89b12d3a456426614174000 https://example.com /a',
    ),
    '',
    'a'.repeat(64),
  ]),
  formatName: quoted(words('dns1123Label uuid labelValue other')),
  durationText: quoted([
    ...words('0 1s 90m 1h30m 1.5h -2.5s 100ms 1us 3ns .5s 1d 1 300h'),
    '',
  ]),
  timeText: quoted(
    words(
      '2024-02-29T23:59:58Z 1970-01-01T00:00:00Z 1969-12-31T23:59:59.5Z 2023-07-01T00:30:00.123456789Z 2023-02-30T00:00:00Z 2023-07-01 9999-12-31T23:59:59Z',
    ),
  ),
  zonedText: quoted(
    words('2023-01-01T00:30:00+02:00 2023-07-01T23:30:00-05:30'),
  ),
  zone: quoted(words('UTC +02:00 -05:30 Asia/Tokyo America/New_York Nowhere')),
};

const ORDERED = words('int uint double string bytes bool duration timestamp');
const CALENDAR = words(
  'getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds',
);
const FORMATS = words(
  'dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix labelValue uri uuid byte date datetime',
);
const arithmetic = (type, operators) =>
  words(operators).map(op => `($${type} ${op} $${type})`);

const FORMS = {
  bool: [
    ...ORDERED.flatMap(type => arithmetic(type, '< >= ==')),
    ...words(
      'ints strings map optional quantity url ip cidr semver format dyn',
    ).flatMap(type => arithmetic(type, '== !=')),
    ...words(
      'isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast',
    ).map(name => `$ip.${name}()`),
    ...forms(`
      ($bool && $bool) ;; ($bool || $bool) ;; !($bool) ;; ($bool ? $bool : $bool) ;; ($dyn && $bool) ;; ($dyn || $bool)
      ($dyn > 1 || $bool) ;; ($bool && $dyn > 1) ;; ($dyn ? true : false) ;; ($bool == $bool in [true])
      ($int <= $double) ;; ($double > $uint) ;; ($uint < $int) ;; ($dyn == $double) ;; ($dyn == $int) ;; ($dyn < $dyn) ;; ($dyn == null)
      ($int in $ints) ;; ($string in $map) ;; ($dyn in $dyn) ;; ($dyn in [1, 3]) ;; has($dyn.$field) ;; has($map.a) ;; has($dyn.?inner.name)
      $string.contains($string) ;; $string.startsWith($string) ;; $string.endsWith($string) ;; $string.matches($regex) ;; matches($string + '', $regex)
      $string.matches(['('][0]) ;; $dyn.startsWith('h') ;; bool($string) ;; bool($bool) ;; (type($dyn) == int) ;; (type($dyn) == list) ;; (type($dyn) == type($dyn))
      $ints.all(i, 6 / (i - 1) > $small) ;; $ints.exists(i, 6 / (i - 1) > $small) ;; $ints.exists_one(i, 6 / i > $small) ;; $dyn.all(i, i != 1) ;; $dyn.exists(i, i > 2)
      $ints.all(i, v, i < v) ;; $map.exists(k, v, k == 'a' && v > $small) ;; $ints.existsOne(i, v, v == $small) ;; $ints.all(i, $ints.exists(j, j >= i)) ;; $ints.exists(i, $ints.all(i, i > 0) && i > 2)
      $ints.isSorted() ;; $strings.isSorted() ;; sets.contains($ints, $ints) ;; sets.intersects($strings, $strings) ;; sets.equivalent($ints, $ints) ;; sets.contains($dyn, [1.0])
      $optional.hasValue() ;; optional.ofNonZeroValue($dyn).hasValue() ;; optional.ofNonZeroValue($string).hasValue() ;; $dyn.?$field.hasValue() ;; $dyn[?$small].hasValue()
      isQuantity($quantityText) ;; $quantity.isInteger() ;; $quantity.isLessThan($quantity) ;; $quantity.isGreaterThan($quantity) ;; (dyn($quantity) == $dyn) ;; (dyn($quantity) != $dyn)
      isURL($urlText) ;; isIP($ipText) ;; ip.isCanonical($ipText) ;; isCIDR($cidrText)
      $cidr.containsIP($ip) ;; $cidr.containsIP($ipText) ;; $cidr.containsCIDR($cidr) ;; $cidr.containsCIDR($cidrText)
      isSemver($versionText) ;; isSemver($versionText, $bool) ;; $semver.isLessThan($semver) ;; $semver.isGreaterThan($semver)
      format.named($formatName).hasValue()`),
  ],
  int: [
    ...arithmetic('int', '+ - * / %'),
    ...CALENDAR.flatMap(name => [
      `$timestamp.${name}()`,
      `$timestamp.${name}($zone)`,
    ]),
    ...CALENDAR.slice(-4).map(name => `$duration.${name}()`),
    ...words('int uint double string timestamp duration dyn').map(
      type => `int($${type})`,
    ),
    ...forms(`
      -($int) ;; int(timestamp($zonedText)) ;; size($string) ;; $string.size() ;; size($bytes) ;; $ints.size() ;; size($map) ;; size($dyn) ;; $ints[$small] ;; $map[$key] ;; $map.ab
      $string.indexOf($string) ;; $string.indexOf($string, $small) ;; $string.lastIndexOf($string) ;; $string.lastIndexOf($string, $small)
      $ints.sum() ;; $ints.min() ;; $ints.max() ;; $ints.indexOf($small) ;; $ints.lastIndexOf($small) ;; $optional.value() ;; $optional.orValue($int)
      sign($quantity) ;; $quantity.asInteger() ;; $quantity.compareTo($quantity) ;; $ip.family() ;; $cidr.prefixLength()
      $semver.major() ;; $semver.minor() ;; $semver.patch() ;; $semver.compareTo($semver)`),
  ],
  uint: [
    ...arithmetic('uint', '+ - * / %'),
    ...forms(
      'uint($int) ;; uint($double) ;; uint($string) ;; uint($uint) ;; [$uint, $uint].sum()',
    ),
  ],
  double: [
    ...arithmetic('double', '+ - * /'),
    ...forms(
      '-($double) ;; double($int) ;; double($uint) ;; double($string) ;; double($dyn) ;; $quantity.asApproximateFloat() ;; [$double, $double].sum() ;; [1.5, 0.5].max()',
    ),
  ],
  string: [
    ...words('int uint double bool bytes duration timestamp ip cidr dyn').map(
      type => `string($${type})`,
    ),
    ...words('getScheme getHost getHostname getPort getEscapedPath').map(
      name => `$url.${name}()`,
    ),
    ...words(
      'string int uint double bool bytes ints strings map duration timestamp dyn',
    ).map(type => `'<%s>%%'.format([$${type}] + [])`),
    ...words('%d %x %X %o %b').map(clause => `'${clause}'.format([$int])`),
    ...words('%f %.0f %.2f %e %.3e').map(
      clause => `'${clause}'.format([$double])`,
    ),
    ...forms(`
      ($string + $string) ;; $string.charAt($small) ;; $string.lowerAscii() ;; $string.upperAscii() ;; $string.trim() ;; strings.quote($string)
      $string.replace($string, $string) ;; $string.replace($string, $string, $small) ;; $string.substring($small) ;; $string.substring($small, $small)
      $strings.join() ;; $strings.join($string) ;; $dyn.join('-') ;; $string.find($regex) ;; $strings.min() ;; $strings.max()
      '%x'.format([$string]) ;; '%s and %d'.format([$string, $dyn]) ;; '%f'.format([$dyn]) ;; '%s'.format([type($dyn)]) ;; '%s'.format([[$double]]) ;; r'\\d' ;; '''a'b'''`),
  ],
  bytes: forms('bytes($string) ;; ($bytes + $bytes)'),
  ints: forms(`
    ($ints + $ints) ;; [$int, $int] ;; [?$optional, $int, ?$optional] ;; $ints.map(i, i * $int) ;; $ints.map(i, i > $small, i + 1) ;; $ints.filter(i, 6 / i > $small)
    $ints.transformList(i, v, i + v) ;; $ints.transformList(i, v, i > 0, v) ;; $entry.transformList(k, v, v) ;; optional.unwrap([$optional, $optional]) ;; [$optional].unwrapOpt()`),
  strings: forms(`
    [$string, $string] ;; $string.split($string) ;; $string.split($string, $small) ;; $string.findAll($regex) ;; $string.findAll($regex, $small) ;; $entry.map(k, k)
    $format.validate($name).orValue(['valid'])`),
  map: forms(`
    {'k': $int} ;; {?'a': $optional, 'b': 2} ;; $map.transformMap(k, v, v * $int) ;; $map.transformMap(k, v, v > 1, v)
    $strings.transformMapEntry(i, v, {v: i}) ;; $map.transformMapEntry(k, v, v > 1, {k + k: v}) ;; $url.getQuery().transformMap(k, v, size(v.join()))`),
  optional: forms(`
    optional.of($int) ;; optional.ofNonZeroValue($int) ;; $map.?a ;; $map[?$key] ;; $ints[?$small] ;; $optional.or($optional) ;; $optional.or(optional.none())
    $optional.optMap(i, i + $int) ;; $optional.optFlatMap(i, $ints[?i]) ;; $ints.first() ;; $ints.last() ;; {'m': $map}.?m.a ;; {'m': $map}[?'x'][$key]`),
  dyn: forms(`
    $dyn.$field ;; $dyn[$small] ;; $dyn[$key] ;; $dyn[$dyn] ;; dyn($dyn + $dyn) ;; dyn($dyn * $dyn) ;; dyn($dyn + 1) ;; dyn($dyn / 2.0) ;; dyn($int) ;; dyn($double)
    $dyn.?$field.orValue($dyn) ;; dyn(object.spec.numbers.sum()) ;; dyn(object.spec.empty.sum()) ;; dyn(object.spec.words.max()) ;; dyn(object.spec.mixed.indexOf($dyn))`),
  quantity: forms(
    'quantity($quantityText) ;; $quantity.add($quantity) ;; $quantity.sub($quantity) ;; $quantity.add($small) ;; $quantity.sub($small)',
  ),
  url: ['url($urlText)'],
  ip: ['ip($ipText)', '$cidr.ip()'],
  cidr: ['cidr($cidrText)', '$cidr.masked()'],
  semver: ['semver($versionText)', 'semver($versionText, true)'],
  format: [
    ...FORMATS.map(name => `format.${name}()`),
    'format.named($formatName).value()',
  ],
  duration: forms(
    'duration($durationText) ;; ($duration + $duration) ;; ($duration - $duration) ;; ($timestamp - $timestamp) ;; [$duration, $duration].sum()',
  ),
  timestamp: forms(
    'timestamp($timeText) ;; ($timestamp + $duration) ;; ($timestamp - $duration) ;; ($duration + $timestamp) ;; timestamp($small)',
  ),
};

/** Turns a value of each type into text that tells it from others. */
const SHOWN = {
  double: 'string($)',
  bytes: "'%x'.format([$])",
  optional: "'%s'.format([[?$] + []])",
  quantity: 'string($.asApproximateFloat())',
  url: '$.getHost()',
  ip: 'string($)',
  cidr: 'string($)',
  semver: 'string($.major())',
  format: "$.validate('A_b').orValue([]).join()",
};

const HOLE = /\$([a-zA-Z]+)/;

function expand(form, depth) {
  // The server converts a constant as it compiles, and refuses the policy if that fails.
  const parts = form
    .replace(
      /\b(u?int|double|string|bool|duration|timestamp)\((\$\w+)\)/g,
      '$1([$2][0])',
    )
    .split(HOLE)
    .map((part, at) =>
      at % 2 === 0 ? fc.constant(part) : ofType(part, depth),
    );
  return fc.tuple(...parts).map(texts => texts.join(''));
}

const arbitraries = new Map();

function ofType(type, depth) {
  const key = `${type} ${Math.max(depth, 0)}`;
  if (!arbitraries.has(key)) {
    const leaf = LEAVES[type]
      ? fc.constantFrom(...LEAVES[type])
      : expand(FORMS[type][0], 0);
    const deeper =
      depth > 0 ? (FORMS[type] ?? []).map(form => expand(form, depth - 1)) : [];
    arbitraries.set(
      key,
      deeper.length > 0 ? fc.oneof(leaf, fc.oneof(...deeper)) : leaf,
    );
  }
  return arbitraries.get(key);
}

/** Expressions that give text: `count` for every form of the grammar. */
export function generateExpressions(seed, count) {
  const all = Object.entries(FORMS).flatMap(([type, list]) =>
    list.map(form =>
      (SHOWN[type] ?? "'%s'.format([[$] + []])").replace('$', () => form),
    ),
  );
  const generated = all.flatMap((form, at) =>
    fc.sample(fc.oneof(expand(form, 0), expand(form, 2)), {
      seed: seed * 1000 + at,
      numRuns: count,
      unbiased: true,
    }),
  );
  return [...new Set(generated)];
}
