// @ts-check
// Reports the failures that belong to a file, and the end of the run.
'use strict';
const receipts = require('./receipts.cjs');

module.exports = class Reporter {
  /**
   * @param {{path: string}} test
   * @param {{testExecError?: any, failureMessage?: string, testResults: unknown[]}} result
   */
  onTestResult(test, { testExecError, failureMessage, testResults }) {
    if (!testExecError) return;
    const error = testExecError.message || testExecError.stack ? testExecError : failureMessage;
    receipts.failGroup(receipts.identify(test.path, []), error, testResults.length === 0 ? 'load' : undefined);
  }

  onRunComplete() {
    receipts.emit({ event: 'done' });
  }

  getLastError() {}
};
