#!/usr/bin/env node
// Runs the binary that npm installed for this platform.
'use strict';

const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { isatty } = require('node:tty');
const { optionalDependencies } = require('./package.json');

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`pagesift: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@pagesift/${platform}`;
  if (!(name in optionalDependencies)) fail(`there is no package for ${platform}; build pagesift with Go.`);
  try {
    return require.resolve(`${name}/${process.platform === 'win32' ? 'pagesift.exe' : 'pagesift'}`);
  } catch {
    return fail(`${name} is not installed; install pagesift again on this machine, without --omit=optional.`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' });
child.on('error', (error) => fail(error.message));

// A terminal's Ctrl-C reaches the binary too, and a second signal would end it before it has closed its browser.
const terminal = isatty(0) || isatty(2);
process.on('SIGINT', () => terminal || child.kill('SIGINT'));
process.on('SIGTERM', () => child.kill('SIGTERM'));
process.on('SIGHUP', () => terminal || child.kill('SIGTERM'));

child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
