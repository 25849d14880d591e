import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import './editor.css';

export interface EditorOptions {
  path: string;
  text: string;
  label: string;
  /** Show the text as a diff against this. */
  original?: string;
  /** Without it the text is read-only. */
  onchange?: (text: string) => void;
}

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.processingInstruction], color: 'var(--code-keyword)' },
  { tag: [tags.string, tags.regexp], color: 'var(--code-string)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--code-number)' },
  {
    tag: [tags.typeName, tags.function(tags.variableName), tags.definition(tags.propertyName)],
    color: 'var(--code-name)',
  },
  { tag: tags.comment, color: 'var(--muted)' },
]);

async function languageOf(path: string): Promise<Extension> {
  if (/\.([cm]?[jt]s|json)$/.test(path)) {
    return (await import('@codemirror/lang-javascript')).javascript({ typescript: path.endsWith('ts') });
  }
  if (/\.py$/.test(path)) return (await import('@codemirror/lang-python')).python();
  if (/\.ya?ml$/.test(path)) return (await import('@codemirror/lang-yaml')).yaml();
  if (/\.(c|cc|cpp|h|hpp)$/.test(path)) return (await import('@codemirror/lang-cpp')).cpp();
  return [];
}

export async function createEditor({ path, text, label, original, onchange }: EditorOptions): Promise<EditorView> {
  const editing = [
    basicSetup,
    EditorView.updateListener.of((update) => update.docChanged && onchange?.(update.state.doc.toString())),
  ];
  const reading = [lineNumbers(), EditorView.editable.of(false), EditorState.readOnly.of(true)];
  const diff = { mergeControls: false, collapseUnchanged: { margin: 2, minSize: 3 } };
  return new EditorView({
    doc: text,
    extensions: [
      onchange ? editing : reading,
      original === undefined ? [] : unifiedMergeView({ original, ...diff }),
      await languageOf(path),
      syntaxHighlighting(highlighting),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    ],
  });
}

/** Underlines a line and puts the cursor there; null clears the mark. */
export function markFault(view: EditorView, fault: { line: number; message: string } | null): void {
  if (!fault) return view.dispatch(setDiagnostics(view.state, []));
  const { from, to } = view.state.doc.line(Math.max(1, Math.min(fault.line, view.state.doc.lines)));
  view.dispatch(setDiagnostics(view.state, [{ from, to, severity: 'error', message: fault.message }]));
  view.dispatch({
    selection: { anchor: from },
    effects: EditorView.scrollIntoView(from, { y: 'nearest', yMargin: 60 }),
  });
  view.focus();
}
