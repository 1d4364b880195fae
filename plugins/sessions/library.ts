// Bundled when the toolkit is compiled, so that an install need not hold 5 MB for one class.
export { CookieJar } from 'tough-cookie';
