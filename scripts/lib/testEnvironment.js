// Jest's Node environment, with an ordinary global object. Jest's own sends every read of a
// global, such as `Object` or `Map`, through a proxy, which slows busy tests.
const { TestEnvironment } = require('jest-environment-node');
const vm = require('node:vm');
const { compileOnce, endSuite } = require('./compileOnce');

const { createContext } = vm;
vm.compileFunction = compileOnce;

module.exports = class extends TestEnvironment {
  constructor(...args) {
    vm.createContext = () => createContext(vm.constants.DONT_CONTEXTIFY);
    super(...args);
    vm.createContext = createContext;
  }

  async teardown() {
    await super.teardown();
    endSuite();
  }
};
