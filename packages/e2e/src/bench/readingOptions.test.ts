import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readOptions } from './options';

const known = ['cold-sync', 'idle', 'restart'].map(name => ({
  name,
  run: async () => [],
}));

describe("the benchmark's options", () => {
  it('default to every scenario, with 1,000 workloads', () => {
    expect(readOptions([], known)).toEqual({
      workloads: 1000,
      scenarios: known,
    });
  });

  it('are read as people type them', () => {
    const args = ['--workloads', '10,000', '--only', 'Restart, cold-sync'];
    expect(readOptions(args, known)).toEqual({
      workloads: 10_000,
      scenarios: [known[0], known[2]],
    });
  });

  it.each([
    [['--workloads', '9'], /from 10 to 50000, not "9"/],
    [['--workloads', '10.5'], /whole number/],
    [['--workloads'], /--workloads/],
    [['--only', 'idel'], /no scenario "idel". Choose from cold-sync, idle/],
    [['--json', tmpdir()], /it is a folder/],
    [['--json', join(tmpdir(), 'no/such/folder/out.json')], /cannot write/],
    [['--fast'], /--fast/],
  ])('refuse %j', (args, message) => {
    expect(() => readOptions(args, known)).toThrow(message);
  });
});
