// @ts-check
/** @returns {never} */
function send() {
  throw new TypeError('the bus is closed');
}

module.exports = { send };
