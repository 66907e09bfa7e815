import { X509Certificate } from 'node:crypto';

const CERTIFICATE =
  /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function validUntil(pem: string): number[] {
  try {
    return [Date.parse(new X509Certificate(pem).validTo)].filter(Boolean);
  } catch {
    return [];
  }
}

/** When the last certificate of a bundle expires. During a rotation it also holds the old one. */
export function expiryOf(caBundle: string): string | undefined {
  const text = Buffer.from(caBundle, 'base64').toString();
  const times = (text.match(CERTIFICATE) ?? []).flatMap(validUntil);
  return times.length > 0
    ? new Date(Math.max(...times)).toISOString()
    : undefined;
}
