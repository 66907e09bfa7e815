import { execFileSync } from 'node:child_process';

/** JSON with every whole number of 64 bits as a bigint. */
const parseExactJson = text =>
  JSON.parse(text, (_, value, context?: any) => {
    if (typeof value !== 'number' || !/^-?\d+$/.test(context.source))
      return value;
    const whole = BigInt(context.source);
    return BigInt.asIntN(64, whole) === whole ? whole : value;
  });

/** What kubectl, which shares Argo CD's parser, makes of a stream. It contacts no server. */
export function readWithKubectl(input) {
  const args = [
    'patch',
    '--local',
    '--filename=-',
    '--output=json',
    '--type=json',
    '--patch=[]',
  ];
  const output = execFileSync('kubectl', args, {
    input,
    env: { PATH: process.env.PATH, KUBECONFIG: '/dev/null' },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1e8,
  });
  return output.split(/^(?=\{$)/m).map(parseExactJson);
}
