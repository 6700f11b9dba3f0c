// @ts-check
/** @returns {never} */
export function send() {
  throw new TypeError('the bus is closed');
}
