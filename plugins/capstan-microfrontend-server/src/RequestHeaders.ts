import { hostnameOf } from '@capstan-gitops/core/microfrontends';
import type { IncomingMessage } from 'node:http';
import { BlockList, isIPv4 } from 'node:net';
import type { ServerSettings } from './settings';

const familyOf = (address: string) => (isIPv4(address) ? 'ipv4' : 'ipv6');

function valuesOf({ headersDistinct }: IncomingMessage, header: string) {
  const name = header.trim().toLowerCase();
  return (
    Object.hasOwn(headersDistinct, name) ? (headersDistinct[name] ?? []) : []
  )
    .flatMap(line => line.split(','))
    .map(value => value.trim())
    .filter(Boolean);
}

/** Reads a request's headers. Forwarded hosts and roles count only from a trusted proxy. */
export class RequestHeaders {
  private readonly trusted = new BlockList();
  private readonly portalHostnames: string[];

  constructor({ trustedProxies, portalHostnames }: ServerSettings) {
    this.portalHostnames = portalHostnames;
    for (const range of trustedProxies) {
      const [address, bits] = range.split('/');
      if (bits) this.trusted.addSubnet(address, +bits, familyOf(address));
      else this.trusted.addAddress(address, familyOf(address));
    }
  }

  /** The hostname that the browser used. */
  hostname(request: IncomingMessage): string | undefined {
    const forwarded = this.#trustedValues(request, 'x-forwarded-host');
    return hostnameOf(forwarded[0] ?? request.headers.host ?? '');
  }

  /** Untrusted headers count here too, as a forged one only gets its sender refused. */
  usedPortalHostname(request: IncomingMessage): boolean {
    return ['host', 'x-forwarded-host']
      .flatMap(header => valuesOf(request, header))
      .some(host => this.portalHostnames.includes(hostnameOf(host) ?? ''));
  }

  roles(request: IncomingMessage, rolesHeader: string): string[] {
    return this.#trustedValues(request, rolesHeader);
  }

  #trustedValues(request: IncomingMessage, header: string): string[] {
    const peer = request.socket.remoteAddress;
    return peer && this.trusted.check(peer, familyOf(peer))
      ? valuesOf(request, header)
      : [];
  }
}
