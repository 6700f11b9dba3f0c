// @ts-check
// expose.cjs as a loader hook, for releases of Node that run those on another thread.
import expose from './expose.cjs';

/**
 * @param {string} url
 * @param {object} context
 * @param {Function} next
 */
export async function load(url, context, next) {
  return expose(url, await next(url, context));
}
