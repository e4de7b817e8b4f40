/** The course in JupyterLab. This only draws: the server owns the course and the progress. */

import { ILabShell, ILayoutRestorer } from '@jupyterlab/application';
import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { PathExt } from '@jupyterlab/coreutils';
import { INotebookTracker } from '@jupyterlab/notebook';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { Poll } from '@lumino/polling';
import type { Widget } from '@lumino/widgets';
import { Course } from './course';
import { content, dress } from './notebook';
import { Page } from './page';
import { askPredictions } from './prediction';
import { Sidebar } from './sidebar';

function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  shell: ILabShell | null,
  restorer: ILayoutRestorer | null
) {
  const sidebar = new Sidebar();
  const pages = new WeakMap<Widget, Page>();
  let isIntroduced = false;
  // The sidebar joins the shell only once a course is found, too late to be opened with the layout.
  let wasOpen = false;
  restorer?.add(sidebar, sidebar.id);
  void shell?.restored.then(layout => (wasOpen = layout.leftArea?.currentWidget === sidebar));

  async function adopt(panel: NotebookPanel): Promise<void> {
    const [course, opened] = await Promise.all([
      Course.at(app, PathExt.dirname(panel.context.path)),
      panel.context.ready.then(() => content(panel))
    ]);
    const page = course && !panel.isDisposed && Page.of(course, panel);
    if (page) {
      pages.set(panel, page);
      panel.context.pathChanged.connect(() => {
        pages.delete(panel); // Renamed, it is no longer the file that Reset would change.
        followFront();
      }, panel.content);
      dress(page, opened);
      askPredictions(page);
      await app.restored;
      followFront();
    }
  }

  function followFront(course = sidebar.course): void {
    const front = app.shell.currentWidget;
    const page = front ? pages.get(front) : undefined;
    course = page?.course ?? course;
    if (!course) {
      return;
    }
    sidebar.follow(course, page);
    if (!sidebar.parent) {
      app.shell.add(sidebar, 'left', { rank: 50 });
    }
    if (wasOpen || (page && !isIntroduced && !shell?.leftCollapsed)) {
      app.shell.activateById(sidebar.id);
      front?.activate();
    }
    wasOpen = false;
    isIntroduced ||= page !== undefined;
    void page?.enter();
  }

  notebooks.forEach(panel => void adopt(panel));
  notebooks.widgetAdded.connect((_, panel) => void adopt(panel));
  void app.restored.then(async () => {
    app.shell.currentChanged?.connect(() => followFront());
    const course = await Course.at(app, '');
    followFront(sidebar.course ?? course ?? undefined);
  });
  // For checks that are run in a terminal, or in another window.
  new Poll({
    factory: async () => (sidebar.isVisible ? sidebar.course?.send() : undefined),
    frequency: { interval: 5000, max: 60_000 }
  });
}

export default {
  id: 'jitlings:course',
  description: 'The course panel, and the lessons and exercises of a jitlings working folder.',
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ILabShell, ILayoutRestorer],
  activate
} satisfies JupyterFrontEndPlugin<void>;
