// @ts-check
// Fills Jest's transform cache during the build, without running any of the project's files.
'use strict';
const path = require('path');

// A large project's remaining files are transformed by the attempts that need them.
const BUDGET_MS = 60_000;
const REQUIRED = /\brequire\(["']([^"']+)["']\)/g;

/**
 * @param {{path: string, context: any}[]} tests
 * @param {(config: unknown) => Promise<any>} createScriptTransformer
 */
async function warm(tests, createScriptTransformer) {
  const deadline = Date.now() + BUDGET_MS;
  // As jest-runtime asks for a CommonJS module, or the keys would differ.
  const options = {
    collectCoverage: false, collectCoverageFrom: [], coverageProvider: 'babel', isInternalModule: false,
    supportsDynamicImport: 'SyntheticModule' in require('vm'), supportsExportNamespaceFrom: false, supportsStaticESM: false, supportsTopLevelAwait: false,
  };
  for (const context of new Set(tests.map((test) => test.context))) {
    const { config, resolver } = context;
    const transformer = await createScriptTransformer(config);
    const files = new Set([...config.setupFiles, ...config.setupFilesAfterEnv, ...tests.filter((test) => test.context === context).map((test) => test.path)]);
    for (const file of files) {
      if (Date.now() > deadline) return;
      const { code = '' } = attempt(() => transformer.transform(file, options)) || {};
      for (const [, name] of code.matchAll(REQUIRED)) {
        const found = attempt(() => resolver.resolveStubModuleName(file, name) || resolver.resolveModule(file, name));
        if (found && path.isAbsolute(found) && transformer.shouldTransform(found)) files.add(found);
      }
    }
  }
}

/**
 * A file that does not compile or resolve is for an attempt to report.
 * @param {() => any} work
 */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** @param {{path: string, context: any}[]} tests */
module.exports = function (tests) {
  const loaded = Object.keys(require.cache).find((file) => file.endsWith('/@jest/transform/build/index.js'));
  const create = loaded && require(loaded).createScriptTransformer;
  if (!create) process.exit(0); // before Jest 27
  return warm(tests, create).finally(() => process.exit(0));
};
