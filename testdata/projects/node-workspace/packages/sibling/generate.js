// @ts-check
require('fs').writeFileSync('index.js', "module.exports = '1s';");
