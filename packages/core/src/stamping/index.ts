export { componentRef, componentsOf } from './components';
export * from './Stamper';
