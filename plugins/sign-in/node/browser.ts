// The user's browser.
import { spawn } from 'node:child_process';

const OPENERS: Record<string, string[]> = {
  darwin: ['open'],
  // `start` would pass the address through a shell.
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** BROWSER is read from the process alone, so that a project's env file cannot start a program. */
export function hasBrowser(): boolean {
  const { BROWSER, SSH_CONNECTION, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return true;
  if (SSH_CONNECTION) return false;
  return process.platform in OPENERS || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME);
}

/** A failure is not reported, since the address is printed too. */
export function openBrowser(url: URL): void {
  const { BROWSER } = process.env;
  const [program = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(program, [...args, url.href], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
