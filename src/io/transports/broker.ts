import type { Workspace } from '../../plugins/workspace.ts';
import type { Address } from './address.ts';

/** The server behind one or more transports, and how its own clients write its address. */
export interface Broker {
  /** As in `STAGECHECK_NAME_URL`. */
  name: string;
  scheme: string;
  port: number;
  /** Default: `SCHEME+tls`, on the same port. */
  tls?: [scheme: string, port: number];
  /** The option that the path of its URLs stands for. */
  path?: string;
  /** The options that follow from the rest, unless they are given. */
  implied?(port: number, tls: boolean): Record<string, string>;
  /** Default: that of the built-in broker of this name. Without one, the user must give an address. */
  recipe?: Recipe;
}

/** How to get a private server of one broker. It listens on 127.0.0.1 alone, and keeps its data in `folder`. */
export interface Recipe {
  /** Any of these on the PATH will do. */
  programs: string[];
  /** Resolves once the server is ready. */
  start(program: string, workspace: Workspace): Promise<Reached | undefined>;
  /** For a server that must not simply be killed at the end. */
  stop?(program: string, workspace: Workspace): Promise<void>;
  /** `start` may be called again once its programs have been killed. */
  isRestartable?: boolean;
  /** The official image. `STAGECHECK_NAME_IMAGE` overrides it. */
  image?: string;
  /** The same server in a container. It listens on 0.0.0.0 there, and `port` is mapped to the same port of 127.0.0.1. */
  contain?(workspace: Pick<Workspace, 'port' | 'freePort'>): Promise<Contained>;
}

/** What the address holds besides the host and `port`. */
export type Reached = Partial<Pick<Address, 'user' | 'password' | 'options'>>;

export interface Contained extends Reached {
  command?: string[];
  env?: Record<string, string>;
  /** Their contents, by path in the container. */
  files?: Record<string, string>;
  /** Mapped as `port` is. */
  otherPorts?: number[];
  /** Matched against all that it has logged. */
  ready: RegExp;
}
