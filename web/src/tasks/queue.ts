import type { Task } from "../api/types";

/** For each task, those that wait for it directly. */
export function waitersOf(tasks: Task[]): Map<number, Task[]> {
  const waiters = new Map<number, Task[]>();
  for (const task of tasks) {
    for (const { id } of task.waits_for ?? []) {
      if (!waiters.has(id)) waiters.set(id, []);
      waiters.get(id)?.push(task);
    }
  }
  return waiters;
}

/** All the tasks that cannot go on until this one does, nearest first. */
export function stuckBehind(id: number, waiters: Map<number, Task[]>): Task[] {
  const found = new Set(waiters.get(id));
  for (const task of found)
    for (const next of waiters.get(task.id) ?? []) if (next.id !== id) found.add(next);
  return [...found];
}
