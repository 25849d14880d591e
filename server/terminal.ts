/** Text from programs and models must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\r\n)[^\P{Cc}\n\t]/gu, '\uFFFD');
}

/** The same value, since only strings can hold the control characters that `JSON.stringify` leaves as they are. */
export function printableJson(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
