import type { Broadcast, Kernel, Task } from './engine.js';

export type KernelName = Pick<Kernel<unknown, unknown>, 'module' | 'name'>;
export type RunTask = (task: Task, input: unknown) => unknown;

/** Finds a kernel by its name, in whatever thread or process this is, and prepares it. */
export async function loadKernel(
  { module, name }: KernelName,
  params: unknown,
  broadcast: Broadcast,
): Promise<RunTask> {
  const exports = (await import(module)) as Record<string, Kernel<unknown, unknown, unknown>>;
  return exports[name].prepare(params, broadcast);
}
