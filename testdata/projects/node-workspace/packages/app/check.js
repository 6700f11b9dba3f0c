// @ts-check
require('assert').strictEqual(require('ms')(require('sibling')), 1000);
