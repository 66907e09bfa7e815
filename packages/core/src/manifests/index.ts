/**
 * YAML as Kubernetes reads it.
 *
 * @packageDocumentation
 */
export * from './scalars';
export * from './writeManifests';
