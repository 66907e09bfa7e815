// Backstage loads these clients of clouds, caches and Docker at every start, and no test uses
// them. Under Jest each is a stub, so a test that does use one fails with a TypeError.
const UNUSED_PACKAGES = [
  '@aws-sdk/client-(codecommit|s3|sts)',
  '@azure/(identity|storage-blob)',
  '@google-cloud/(firestore|storage)',
  '@keyv/(memcache|redis|valkey)',
  'archiver',
  'testcontainers',
];

module.exports = new RegExp(`^(${UNUSED_PACKAGES.join('|')})$`);
