import type { RootConfigService } from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { hostnameOf } from '@capstan-gitops/core/microfrontends';

const DEFAULT_PORT = 8082;

type ServerConfig = CapstanConfig['microfrontends']['server'];

export type ProxySettings = ServerConfig['proxy'];

export interface ServerSettings extends Omit<ServerConfig, 'enabled'> {
  cluster: string;
  url: string;
  port: number;
  portalHostnames: string[];
}

const invalid = (fault: string) =>
  new InputError(`Invalid configuration. ${fault}`);

const hostnameIn = (url: string) => hostnameOf(URL.parse(url)?.host ?? '');

function portFrom(variable = ''): number {
  const text = variable.trim();
  if (!text) return DEFAULT_PORT;
  if (/^\d+$/.test(text) && +text >= 1 && +text <= 65_535) return +text;
  throw invalid(
    `POLYFEA_WEB_SERVER_PORT: expected a port from 1 to 65535, not "${variable}"`,
  );
}

/** Gives nothing if the server is off. Throws if the server would share the portal's cookies. */
export function serverSettings(
  rootConfig: RootConfigService,
  env: NodeJS.ProcessEnv,
): ServerSettings | undefined {
  const { microfrontends } = readCapstanConfig(rootConfig);
  const { enabled, cluster, url, ...rest } = microfrontends.server;
  if (!enabled || !cluster || !url) return undefined;
  if (!microfrontends.enabled) {
    throw invalid(
      'capstan.microfrontends.server.enabled: needs capstan.microfrontends.enabled',
    );
  }
  const portalHostnames = ['app.baseUrl', 'backend.baseUrl'].map(key => {
    const hostname = hostnameIn(rootConfig.getOptionalString(key) ?? '');
    if (!hostname) {
      throw invalid(
        `${key}: expected the portal's URL, which the microfrontend server keeps away from`,
      );
    }
    if (hostname === hostnameIn(url)) {
      throw invalid(
        `capstan.microfrontends.server.url: ${hostname} is also the hostname of ${key}. Cookies ignore ports, so the server needs a hostname of its own`,
      );
    }
    return hostname;
  });
  const port = portFrom(env.POLYFEA_WEB_SERVER_PORT);
  return { ...rest, cluster, url, port, portalHostnames };
}
