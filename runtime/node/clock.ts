// Takes the place of core/clock.ts in a built app, since Node loads ten modules for `performance`.

export const now = (): number => process.uptime() * 1000;
