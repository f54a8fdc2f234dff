export { After, Before, DataTable, Given, Then, When } from '@cucumber/cucumber';
export * from './api/index.ts';
