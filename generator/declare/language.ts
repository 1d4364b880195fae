// The language in which a catalogue is written. Titles are too short for letter statistics, which
// take "List pets" for French, so this counts the commonest words of each language's titles.
import type { CapabilityModel } from '../model/model.js';

const SAMPLE_SIZE = 40;
const SAMPLE_LENGTH = 120;
const MIN_HITS = 2;

const WORDS: Record<string, string> = {
  English: 'the of to for and with by from all get list create update delete returns',
  Spanish:
    'el los las del y con un una de por para listar lista obtener obtiene crear crea actualizar actualiza eliminar elimina devuelve',
  Portuguese:
    'os do da dos das um uma com não de por para listar lista obter obtém criar cria atualizar atualiza alterar excluir exclui retorna',
  French:
    'le les des du et une un de pour avec lister liste récupérer récupère obtenir créer crée modifier supprimer supprime',
  German:
    'der das und für mit von ein eine einen eines alle liste auflisten abrufen erstellen anlegen aktualisieren ändern löschen',
  Italian:
    'il gli di della dei delle del con un una elenco elenca lista ottieni recupera crea aggiorna modifica elimina restituisce',
  Dutch:
    'het een van voor met de alle lijst ophalen opvragen aanmaken toevoegen bijwerken wijzigen verwijderen',
  Polish:
    'dla się oraz lista listy pobierz pobiera pobranie dodaj utwórz tworzy aktualizuj usuń usuwa zwraca',
  Turkish:
    've bir için ile listele listeler listesi getir getirir oluştur oluşturur güncelle günceller sil siler',
  Swedish: 'och för att ett alla lista hämta hämtar skapa skapar uppdatera uppdaterar radera',
  Indonesian:
    'dan yang untuk dengan dari daftar semua ambil mendapatkan buat membuat ubah hapus menghapus',
  Vietnamese: 'của và các một danh sách lấy tạo cập nhật xóa thông tin',
};

/** The first that fits counts, since Japanese is also written with Chinese characters. */
const SCRIPTS: Record<string, RegExp> = {
  Japanese: /[\u3040-\u30ff]/,
  Korean: /[\uac00-\ud7af]/,
  Chinese: /[\u4e00-\u9fff]/,
  Ukrainian: /[єії]/,
  Russian: /[а-я]/,
  Persian: /[پچژگ]/,
  Arabic: /[\u0620-\u064a]/,
  Hebrew: /[\u05d0-\u05ea]/,
  Greek: /[α-ω]{3}/,
  Thai: /[\u0e01-\u0e30]/,
  Hindi: /[\u0904-\u0939]/,
};

/** Gives the language's English name, or nothing for English and where it is not clear. */
export function detectLanguage(
  capabilities: readonly Pick<CapabilityModel, 'description'>[],
): string | undefined {
  const step = Math.ceil(capabilities.length / SAMPLE_SIZE);
  const texts = capabilities
    .filter((_, index) => index % step === 0)
    .map(({ description }) => description.slice(0, SAMPLE_LENGTH).toLowerCase());
  const [script] = Object.entries(SCRIPTS).filter(
    ([, letters]) => texts.filter((text) => letters.test(text)).length > texts.length / 4,
  );
  if (script) return script[0];

  const words = texts.flatMap((text) => text.split(/[\s.,:;()']+/));
  const [best, next] = Object.entries(WORDS)
    .map(([name, common]) => {
      const known = new Set(common.split(' '));
      return { name, hits: words.filter((word) => known.has(word)).length };
    })
    .sort((one, other) => other.hits - one.hits);
  const isClear = best && best.hits >= MIN_HITS && best.hits > (next?.hits ?? 0);
  return isClear && best.name !== 'English' ? best.name : undefined;
}
