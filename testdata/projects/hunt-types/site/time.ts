// Only the site declares this package's types, and the compiler looks for them from here.
import ms = require('ms');

export const minute: number = ms('1m');
