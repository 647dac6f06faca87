// Adding a cell to a correction, as a spreadsheet does.

// The reference goes in at the cursor. Beside another operand it is joined with +, so the formula stays usable.
export function insertReference(box, reference) {
  let before = box.value.slice(0, box.selectionStart);
  let after = box.value.slice(box.selectionEnd);
  if (!before.trim()) after = after.replace(/^\s*=/, "");
  if (!before.trim().startsWith("=")) before = `=${before}`;
  if (/[\w)%]\s*$/.test(before)) before += "+";
  if (/^\s*[\w('$]/.test(after)) after = `+${after}`;
  box.value = before + reference + after;
  box.focus();
  box.setSelectionRange(box.value.length - after.length, box.value.length - after.length);
}
