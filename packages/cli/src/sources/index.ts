export { locateSource, type Source } from '../repository/Source';
export {
  describeSourceOptions,
  SOURCE_OPTIONS,
  type SourceOptions,
} from './options';
export { destinationOf, type Rendering } from './Renderer';
export { renderSource, sourceTypeOf } from './renderSource';
