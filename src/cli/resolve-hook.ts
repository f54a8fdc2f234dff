import type { ResolveHook } from 'node:module';

export const OURS: readonly string[] = ['@cucumber/cucumber', 'stagecheck', 'stagecheck/steps'];

export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier, OURS.includes(specifier) ? { ...context, parentURL: import.meta.url } : context);
