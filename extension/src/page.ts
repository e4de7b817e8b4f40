/** An open notebook of the course: which it is, and where in it the learner is. */

import { Dialog, showDialog } from '@jupyterlab/apputils';
import type { Cell } from '@jupyterlab/cells';
import { PathExt } from '@jupyterlab/coreutils';
import { NotebookActions } from '@jupyterlab/notebook';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { Debouncer } from '@lumino/polling';
import { Signal } from '@lumino/signaling';
import type { Chapter, Course, Exercise } from './course';

export class Page {
  readonly moved = new Signal<this, void>(this);
  /** The cell that was last chosen or run. */
  private worked?: Cell;
  private seen = new WeakSet<Cell>();
  private reachedEnd = false;
  private remember = new Debouncer(() => this.visit(), 500);

  private constructor(
    readonly course: Course,
    readonly panel: NotebookPanel,
    readonly folder: string,
    readonly name: string
  ) {
    panel.content.node.addEventListener('scroll', () => this.scrolled(), true);
    panel.content.activeCellChanged.connect((_, cell) => this.workOn(cell ?? undefined));
    NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
      if (notebook === panel.content) {
        setTimeout(() => this.workOn(cell)); // After Shift+Enter has chosen the next prompt.
      }
    }, panel);
  }

  static of(course: Course, panel: NotebookPanel): Page | null {
    const path = PathExt.relative(course.state.root, panel.context.path);
    const parts = /^(notebooks|exercises|solutions)\/([^/]+)\.ipynb$/.exec(path);
    return parts && new Page(course, panel, parts[1], parts[2]);
  }

  get path(): string {
    return `${this.folder}/${this.name}.ipynb`;
  }

  get chapter(): Chapter | undefined {
    return this.course.state.chapters.find(chapter => chapter.id === this.name);
  }

  /** The exercise being worked on if that is in view, or else the one in mid-window. */
  get exercise(): Exercise | undefined {
    const exercises = this.chapter?.exercises;
    if (this.folder !== 'exercises' || !exercises) {
      return undefined;
    }
    const cells = this.panel.content.widgets;
    const cell = this.worked && this.shows(this.worked) ? this.worked : this.cellAt(0.4);
    const above = cells.slice(0, cell ? cells.indexOf(cell) + 1 : 0);
    const begun = above.flatMap(one => exercises.filter(exercise => begins(one, exercise)));
    return begun.at(-1) ?? exercises.at(0);
  }

  /** The notebook has come to the front. */
  async enter(): Promise<void> {
    const { leftOff } = this.course;
    if (leftOff?.notebook === this.path) {
      if (!location.hash) {
        await this.scrollTo(cell => cell.model.id === leftOff.cell);
      }
      this.course.leftOff = null;
    }
    await this.remember.invoke();
  }

  async reset(exercise: Exercise): Promise<void> {
    const { button } = await showDialog({
      title: `Start ${exercise.id} again?`,
      body:
        'The starter replaces your answer, and its progress and hints are cleared. ' +
        'A copy of this notebook goes to backups/ first.',
      buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: 'Reset' })]
    });
    if (button.accept) {
      await this.panel.context.save();
      await this.course.send({ action: 'reset', exercise: exercise.id });
      await this.panel.context.revert();
      await this.scrollTo(cell => begins(cell, exercise));
    }
  }

  private async scrollTo(isWanted: (cell: Cell) => boolean): Promise<void> {
    await this.panel.revealed;
    const notebook = this.panel.content;
    const index = notebook.widgets.findIndex(isWanted);
    if (index > 0) {
      notebook.activeCellIndex = index;
      await notebook.scrollToItem(index, 'start');
      // The cells above are still being drawn, and would push this one out of the window.
      const { node } = notebook.widgets[index];
      const growth = new ResizeObserver(() => node.scrollIntoView({ block: 'start' }));
      growth.observe(notebook.viewportNode);
      const stop = () => growth.disconnect();
      for (const input of ['keydown', 'pointerdown', 'wheel']) {
        document.addEventListener(input, stop, { capture: true, once: true });
      }
    }
  }

  private workOn(cell?: Cell): void {
    this.worked = cell;
    this.moved.emit();
    void this.remember.invoke();
  }

  private scrolled(): void {
    const isUnread = this.folder === 'notebooks' && this.chapter?.read === false;
    if (isUnread && !this.reachedEnd && this.hasShownEnding()) {
      this.reachedEnd = true;
      this.course.act({ action: 'read', chapter: this.name, read: true });
    }
    this.moved.emit();
    void this.remember.invoke();
  }

  /** All the prose of the last third: Run All and links jump to the end, and that is not reading. */
  private hasShownEnding(): boolean {
    const prose = this.panel.content.widgets.filter(cell => cell.model.type === 'markdown');
    const ending = prose.slice(-Math.ceil(prose.length / 3));
    ending.filter(cell => this.shows(cell)).forEach(cell => this.seen.add(cell));
    return ending.every(cell => this.seen.has(cell));
  }

  private async visit(): Promise<void> {
    // Until the notebook is back where the learner left off, its top is not their place.
    if (this.panel.isVisible && this.course.leftOff?.notebook !== this.path) {
      const { exercise } = this;
      const prompt = exercise && this.panel.content.widgets.find(cell => begins(cell, exercise));
      const cell = (prompt ?? this.cellAt(0.05))?.model.id ?? '';
      await this.course.send({ action: 'visit', notebook: this.path, cell });
    }
  }

  /** The first cell that reaches below this fraction of the window's height. */
  private cellAt(fraction: number): Cell | undefined {
    const { top, height } = this.panel.content.node.getBoundingClientRect();
    const drawn = this.panel.content.widgets.filter(cell => this.shows(cell));
    const line = top + height * fraction;
    return drawn.find(cell => cell.node.getBoundingClientRect().bottom > line) ?? drawn.at(-1);
  }

  private shows(cell: Cell): boolean {
    const view = this.panel.content.node.getBoundingClientRect();
    const { top, bottom, height } = cell.node.getBoundingClientRect();
    return height > 0 && bottom > view.top && top < view.bottom;
  }
}

function begins(cell: Cell, exercise: Exercise): boolean {
  const source = cell.model.sharedModel.getSource();
  return cell.model.type === 'markdown' && source.includes(`id="${exercise.id}"`);
}
