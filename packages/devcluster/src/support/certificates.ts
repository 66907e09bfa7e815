import {
  generateKeyPairSync,
  randomBytes,
  sign,
  X509Certificate,
} from 'node:crypto';
import { isIPv4 } from 'node:net';
import { LOOPBACK } from './ports';

const YEAR_MS = 365 * 24 * 3600 * 1000;

/** One value in ASN.1's DER encoding, of less than 64 KiB. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const digits = size < 0x100 ? [size] : [size >> 8, size & 0xff];
  const length = size < 0x80 ? digits : [0x80 + digits.length, ...digits];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const integer = (...bytes: number[]) => der(0x02, Buffer.from(bytes));
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const utcTime = (ms: number) =>
  der(
    0x17,
    Buffer.from(new Date(ms).toISOString().replace(/^\d\d|[-T:]|\.\d+/g, '')),
  );
const extension = (id: Buffer, ...values: Buffer[]) =>
  sequence(id, der(0x04, sequence(...values)));
const altName = (host: string) =>
  isIPv4(host)
    ? der(0x87, Buffer.from(host.split('.').map(Number)))
    : der(0x82, Buffer.from(host));

const COMMON_NAME = oid('550403');
const BASIC_CONSTRAINTS = oid('551d13');
const SUBJECT_ALT_NAME = oid('551d11');
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const VERSION_3 = der(0xa0, integer(2));
const IS_CA = der(0x01, Buffer.from([0xff]));

/**
 * A certificate that is its own CA, valid for a year, for 127.0.0.1 unless it is given hosts.
 * Its key is P-256, which is far quicker than RSA to make and to shake hands with.
 */
export function selfSignedCertificate(name: string, ...hosts: string[]) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
  });
  const subject = sequence(
    der(0x31, sequence(COMMON_NAME, der(0x0c, Buffer.from(name)))),
  );
  const altNames = (hosts.length > 0 ? hosts : [LOOPBACK]).map(altName);
  const extensions = sequence(
    extension(BASIC_CONSTRAINTS, IS_CA),
    extension(SUBJECT_ALT_NAME, ...altNames),
  );
  // The fields of RFC 5280's TBSCertificate.
  const signed = sequence(
    VERSION_3,
    integer(1, ...randomBytes(8)),
    ECDSA_WITH_SHA256,
    subject,
    sequence(utcTime(Date.now()), utcTime(Date.now() + YEAR_MS)),
    subject,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, extensions),
  );
  const signature = sign('sha256', signed, privateKey);
  const certificate = sequence(
    signed,
    ECDSA_WITH_SHA256,
    der(0x03, Buffer.from([0]), signature),
  );
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
