export * from './Manifest';
export { ManifestError, readManifests } from './readManifests';
