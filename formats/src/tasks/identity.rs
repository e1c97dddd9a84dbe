//! Gives each task a key that the next export of the same list will give it again.

use std::collections::{HashMap, HashSet};

use super::Draft;
use crate::TaskRow;
use crate::report::Report;
use crate::text::{excerpt, fold, plain};

pub(super) fn assign_keys<'a>(mut drafts: Vec<Draft<'a>>, report: &mut Report) -> Vec<Draft<'a>> {
    let mut taken = HashSet::new();
    drafts.retain(|Draft { place, task, .. }| {
        let repeated = task.key_from_source && !taken.insert(task.key.clone());
        if repeated {
            let key = excerpt(&task.key);
            report.skip(*place, format_args!("an earlier task has the key \"{key}\""));
        }
        !repeated
    });

    let mut spellings: HashMap<String, String> = HashMap::new();
    let mut occurrences: HashMap<u64, usize> = HashMap::new();
    for Draft { task, .. } in &mut drafts {
        // "Café" and "CAFE" are one project, under the spelling that comes first.
        task.project = (task.project.take()).map(|project| spellings.entry(plain(&project)).or_insert(project).clone());
        if task.key_from_source {
            continue;
        }
        let fingerprint = fingerprint(task);
        let occurrence = occurrences.entry(fingerprint).or_default();
        loop {
            *occurrence += 1;
            task.key = format!("{fingerprint:016x}-{occurrence}");
            if !taken.contains(&task.key) {
                break;
            }
        }
    }
    drafts
}

/// FNV-1a. Keys are stored, so the hash must not change with the compiler, as std's may.
fn fingerprint(task: &TaskRow) -> u64 {
    let project = task.project.as_deref().unwrap_or_default();
    let name = format!("{}/{}", fold(project), fold(&task.title));
    name.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
