// @ts-check
'use strict';
// Only the first process knows where Vitest is. Its workers need to.
process.env.__REPRO_VITEST = process.env.__REPRO_VITEST || require('path').dirname(process.argv[1]);
require('./processes.cjs')(__filename, /\/(vitest|tinypool)\/dist\//, /\/vitest\/dist\/workers\/watchdog\.js$/);
