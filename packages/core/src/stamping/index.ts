export { componentRef, componentsOf } from './ComponentMatcher';
export * from './Stamper';
