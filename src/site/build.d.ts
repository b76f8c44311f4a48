/** For each language but English, the translations of the texts in the script that names this. See .dev/assemble.mjs. */
declare const TRANSLATIONS: Record<string, Record<string, string>>;
