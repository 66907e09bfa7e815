import { checkPath } from './request';

it.each([
  '/api/v1/secrets',
  '/api/v1/secrets?watch=1',
  '/api/v1/namespaces/shop/secrets/key',
  '/api/v1/watch/namespaces/shop/secrets',
  '/api/v1/namespaces/shop/%73ecrets',
  '/api/v1/namespaces/shop/Secrets',
])('refuses the Secret path %s', path => {
  expect(() => checkPath(path)).toThrow('Secrets are never read');
});

it.each([
  'api/v1/pods',
  '//api/v1/secrets',
  '/api/v1/pods/../secrets',
  '/api/v1/pods/%2e%2e/secrets',
  '/api/v1/namespaces/shop%2Fsecrets',
  '/api/v1/%2573ecrets',
  '/api/v1/secrets#',
  '/api/v1/pods/a b',
  '/api/v1/%zz',
])('refuses the ambiguous path %s', path => {
  expect(() => checkPath(path)).toThrow(/A cluster path must/);
});

it.each([
  '/api/v1/namespaces/secrets',
  '/api/v1/namespaces/secrets/services/secrets',
  '/apis/external-secrets.io/v1/externalsecrets?labelSelector=a%2Fb',
])('allows %s', path => {
  expect(() => checkPath(path)).not.toThrow();
});
