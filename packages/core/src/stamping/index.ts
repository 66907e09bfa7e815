export { componentsOf } from './components';
export * from './Stamper';
