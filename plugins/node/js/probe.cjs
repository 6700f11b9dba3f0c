// @ts-check
// Prints the host's Node, and the registries that npm uses in this folder.
'use strict';
const fs = require('fs');
const path = require('path');

/** @type {Record<string, string>} */
const registries = {};
const prefix = path.dirname(path.dirname(process.execPath));
const dirs = ['bin', 'lib', 'include'].map((name) => path.join(prefix, name));
const bin = [path.dirname(process.execPath)];
const npmFolder = (process.env.PATH || '').split(path.delimiter).find((dir) => path.isAbsolute(dir) && fs.existsSync(path.join(dir, 'npm')));
if (npmFolder) {
  const npm = fs.realpathSync(path.join(npmFolder, 'npm'));
  if (!fs.existsSync(path.join(bin[0], 'npm')) && npm.endsWith('npm-cli.js')) {
    dirs.push(npmFolder, path.dirname(path.dirname(npm)));
    bin.push(npmFolder);
  }
}
// Starting npm to ask would take longer than an attempt. Later sources outrank earlier ones.
const { env } = process;
const files = [
  env.npm_config_globalconfig || env.NPM_CONFIG_GLOBALCONFIG || path.join(prefix, 'etc/npmrc'),
  env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || path.join(require('os').homedir(), '.npmrc'),
  '.npmrc',
];
for (const file of files.filter(fs.existsSync)) {
  for (const line of fs.readFileSync(file, 'utf8').split('\n')) {
    const [, key, value] = /^\s*((?:@[\w.-]+:)?registry)\s*=\s*["']?([^\s"']+)/.exec(line) || [];
    if (key) registries[key] = value.replace(/\$\{(\w+)\}/g, (_, name) => env[name] || '');
  }
}
const chosen = env.npm_config_registry || env.NPM_CONFIG_REGISTRY;
if (chosen) registries.registry = chosen;
console.log(JSON.stringify({ version: process.versions.node, dirs: dirs.filter(fs.existsSync), bin, registries }));
