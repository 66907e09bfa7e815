import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { startModuleStandIn } from '../standIns/startModuleStandIn';
import { freePort, LOOPBACK, portProblem } from '../support/ports';
import type { DemoOptions } from './options';

const USUAL_PORTS = { portal: 7007, shell: 8082 };

/** Browsers, curl and Node all resolve it, service workers may run on it, and it is not the portal's. */
const HOSTNAME = 'localhost';

const withServer = z.object({
  capstan: z.object({
    microfrontends: z.object({
      enabled: z.unknown().optional(),
      server: z
        .object({
          enabled: z.unknown().optional(),
          url: z.string().optional(),
          proxy: z
            .object({ addresses: z.array(z.unknown()).optional() })
            .optional(),
        })
        .optional(),
    }),
  }),
});

/** Only the demo on the usual port takes the shell's usual one, so that two never clash. */
export async function chooseShellPort({ port }: DemoOptions): Promise<number> {
  const wanted = process.env.POLYFEA_WEB_SERVER_PORT?.trim();
  if (!wanted) {
    const isUsual =
      port === USUAL_PORTS.portal && !(await portProblem(USUAL_PORTS.shell));
    return isUsual ? USUAL_PORTS.shell : freePort();
  }
  if (!/^\d+$/.test(wanted) || +wanted < 1 || +wanted > 65_535) {
    throw new Error(
      `POLYFEA_WEB_SERVER_PORT needs a number from 1 to 65535, not "${wanted}".`,
    );
  }
  const problem =
    +wanted === port ? "it is Backstage's" : await portProblem(+wanted);
  if (problem) {
    throw new Error(
      `Cannot use port ${wanted}: ${problem}. Choose another with POLYFEA_WEB_SERVER_PORT.`,
    );
  }
  return +wanted;
}

/** Switches the microfrontend controller and server on, unless the user's config says otherwise. */
export async function prepareShell(options: DemoOptions, port: number) {
  const theirs = options.configs.flatMap(
    ({ content }) =>
      withServer.safeParse(content).data?.capstan.microfrontends ?? [],
  );
  const last = <T>(pick: (it: (typeof theirs)[number]) => T) =>
    theirs.map(pick).findLast(it => it !== undefined);
  const enabled = `${last(it => it.enabled)}` !== 'false';
  const isServed = enabled && `${last(it => it.server?.enabled)}` !== 'false';
  const url = last(it => it.server?.url) ?? `http://${HOSTNAME}:${port}`;

  const modules =
    options.mode === 'sample' ? await startModuleStandIn() : undefined;
  // A list in the user's config would replace the sample's, so this file comes last.
  const addresses = [
    ...(last(it => it.server?.proxy?.addresses) ?? []),
    ...(modules?.addresses ?? []),
  ];
  const configFile = join(options.dataDir, 'app-config.shell.yaml');
  const server = { proxy: { addresses } };
  writeFileSync(
    configFile,
    JSON.stringify({ capstan: { microfrontends: { server } } }),
  );

  const microfrontends = {
    controller: { enabled },
    server: { enabled, cluster: 'staging', url, listenHost: LOOPBACK },
  };
  return {
    url: isServed ? url : null,
    config: { capstan: { microfrontends } },
    configFile,
    env: { POLYFEA_WEB_SERVER_PORT: `${port}` },
    stop: () => modules?.stop(),
  };
}
