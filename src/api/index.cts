// The entry for `require`. Jest cannot load an ES module, so the build joins this into one CommonJS file.
const api = { ...require('./index.ts') };

// Cucumber is loaded only if it is asked for, since Jest cannot load all that it depends on.
for (const name of ['After', 'Before', 'DataTable', 'Given', 'Then', 'When'])
  Object.defineProperty(api, name, { enumerable: true, get: () => require('@cucumber/cucumber')[name] });

module.exports = api;
