// Stands in for Cucumber's default format, whose time grows with the square of the scenarios that do not pass.
import { Formatter } from '@cucumber/cucumber';

export default class SilentFormat extends Formatter {}
