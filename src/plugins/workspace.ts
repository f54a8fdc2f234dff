export interface HowToRun {
  ready?: RegExp;
  env?: Record<string, string>;
  /** Default: the folder of the workspace. */
  cwd?: string;
  /** The id of the user, and of the group, for a program that will not run as root. */
  user?: number;
}

/** What a resource, or a private broker, is given to start in. All of it is cleared away when stagecheck ends. */
export interface Workspace {
  /** Empty, and its own. */
  folder: string;
  /** A free port on 127.0.0.1. */
  port: number;
  freePort(): Promise<number>;
  /** Resolves once the program has logged `ready`, and leaves it running. Without `ready`, once it has exited with 0. */
  run(command: string[], how?: HowToRun): Promise<void>;
  /** Kills the programs that `run` has left running. */
  kill(): Promise<void>;
}
