"""Mistakes that the simulator must catch. Each replaces some text in a copy of one file of src/."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    path: str
    old: str  # which must occur exactly once
    new: str
    scenario: str = ""  # that shows it, if the random runs do not


FAULTS = [
    Fault("no_journal", "route/migration_rules.c",
          "return SDBS__JOURNAL_FIRST;", "return SDBS__WRITE_DIRECTLY;"),
    Fault("no_freeze", "route/migration_rules.c",
          "return SDBS__WAIT_FOR_SWITCH;", "return SDBS__JOURNAL_FIRST;"),
    # The reads that measure the service's grace have no margin, and keep their Expires.
    Fault("no_expires", "client/request.c",
          "bool is_expiry = ", "bool is_expiry = request->fence.margin == 0 && "),
    Fault("no_wait_after_publishing", "migrate/run.c",
          "return sdbs__migrator_wait_for_leases(self);", "return SDBS_OK;"),
    Fault("eventual_select_in_splitter", "domain/walk.c", "token, true,", "token, false,"),
    Fault("eventual_get_in_splitter", "migrate/both_copies.c",
          ".consistent = true", ".consistent = false"),
    Fault("replay_deletes_nothing", "migrate/replay.c", "if (!has_surplus(item))", "if (true)"),
    Fault("splitter_ignores_lost_writes", "migrate/migrator.c",
          "self->uncertainty.settled_at);", "0);"),
    Fault("insert_changes_its_id", "table/write.c",
          "write->kind != SDBS__INSERT || write->uncertainty.may_have_applied)",
          "write->kind != SDBS__INSERT)"),
    Fault("insert_checks_too_soon", "table/grace.c",
          "sdbs__task_sleep(&self->task, uncertainty->settled_at, probe_if_settled);",
          "sdbs__task_exit(&self->task);"),
    Fault("late_answer_is_trusted", "table/read.c",
          "self->answered_at >= sdbs__lease_time_left(&self->router.lease, 0) ||", ""),
    Fault("drop_does_not_wait", "admin/drop.c", "sleep_until(self, sdbs__now() + wait)", "SDBS_OK"),
    Fault("writes_are_hedged", "client/request.c",
          "if (!may_hedge(self))", "if (!may_hedge(self) && self->probing)"),
    Fault("silent_resend_counts_as_certain", "client/classify.c",
          "outcome.uncertain || transfer->sends > 1", "outcome.uncertain"),
    Fault("lost_counter_race_grants_numbers", "table/id_blocks.c",
          "sdbs_status status = task->error.status;",
          "sdbs__task_catch(task, SDBS_ERR_CONDITION); sdbs_status status = task->error.status;"),
    Fault("insert_in_doubt_skips", "table/send.c", "on_domain_dead(self);",
          "self->write->uncertainty.may_have_applied = false, on_domain_dead(self);"),
    Fault("three_probes_are_enough", "table/failover.c",
          "self->strikes == MAX_STRIKES - 1", "false", scenario="lost-replies"),
    Fault("probe_has_no_condition", "table/failover.c", ".condition = &pair,", ""),
    Fault("random_numbers_are_few", "table/random_ids.c",
          "random % (INT64_MAX", "random % 1000 % (INT64_MAX"),
    Fault("bulk_writer_does_not_hold_an_item", "bulk/order.c",
          "if (entry->write.uncertainty.may_have_applied &&", "if (false &&"),
    Fault("frozen_source_is_trusted", "route/migration_rules.c",
          ".needs_later_lease = phase == SDBS_SPLIT_FROZEN};", "};"),
    Fault("grace_is_not_subtracted", "table/catalog.c",
          ".grace = SDBS__MS(grace_ms)", ".grace = 0 * SDBS__MS(grace_ms)"),
    Fault("creation_records_no_grace", "route/timing.c",
          "if (grace->ms == recorded_ms)",
          "if (grace->ms == recorded_ms || layout->state == SDBS__CREATING)"),
    Fault("long_lease_gives_long_fence", "table/catalog.c",
          "#define MAX_FENCE SDBS__MS(10000)", "#define MAX_FENCE SDBS__MS(3600000)"),
    Fault("wait_falls_with_the_lease", "route/timing.c",
          "SDBS__MAX(layout->wait_ms, lease_ms)", "lease_ms"),
    Fault("leftover_is_known_by_its_name", "table/empty_domain.c",
          "sdbs_page_count(page) > 0",
          "sdbs_page_count(page) > 0 && !strchr(self->place.domain, '.')"),
    Fault("new_domain_is_used_unseen", "table/empty_domain.c",
          "if (self->at_quota || self->if_absent ==",
          "if (self->at_quota || self->was_created || self->if_absent =="),
    Fault("relocation_moves_an_earlier_tag", "route/shard.c",
          "layout->locations[tag] = chosen;",
          "layout->locations[tag] = layout->locations[tag % turn] = chosen;"),
    Fault("trial_is_never_cleared", "admin/maintain.c",
          "if (sdbs__looks_left_over(",
          "if (!list.domains[i].is_scratch && sdbs__looks_left_over("),
    Fault("abort_gives_up_on_an_export", "migrate/finish.c", "!self.delete_was_refused", "true"),
    Fault("noise_is_taken_for_load", "table/auto_grow.c",
          "self->failed_probes > MOST_FAILED_PROBES", "false", "no-growth"),
    Fault("a_hot_key_is_taken_for_load", "table/strain.c",
          "return SDBS_THROTTLING_HOT_ITEMS;", "return SDBS_THROTTLING_LOAD;", "no-growth"),
    Fault("one_throttled_domain_is_enough", "table/strain.c",
          "are_most_held || are_all_as_busy(self, length)", "true", "auto-grow-fleet"),
    Fault("held_writers_never_abort", "table/freeze_wait.c", "if (dead)", "if (false)"),
    Fault("maintain_leaves_a_dead_split", "admin/maintain.c",
          "sdbs__migration_clear(migrator)", "SDBS_OK"),
    Fault("count_includes_old_copies", "route/migration_rules.c",
          ".has_old_copies = phase == SDBS_SPLIT_SWITCHED,", ""),
    Fault("note_serves_another_id", "table/write.c", "write->noted_migration = 0;", ""),
    # W2
    Fault("partial_batch_is_denied", "table/write_op.c",
          "outcome->may_have_applied = applied > 0;", "outcome->may_have_applied = false;"),
    # W3
    Fault("full_is_answered_too_soon", "table/confirm_full.c", " + (fence.expires_at - now)", ""),
    # W5
    Fault("plain_write_has_no_fence", "table/plain_op.c",
          "return !sdbs__action_writes(passage->action) ||", "return true ||", scenario="adoption"),
    Fault("adoption_does_not_raise_the_wait", "admin/create.c",
          "if (self->takes_over)", "if (false)", scenario="adoption"),
    Fault("plain_write_ignores_the_grace", "table/plain_op.c",
          "sdbs__term_fence(term, grace_ms)", "sdbs__term_fence(term, 0)", scenario="adoption"),
    # Combined writes. Those that ride in a batch take the fence of the one that carries them.
    Fault("combined_plain_writes_have_no_fence", "client/request.c",
          "bool is_expiry = ", "bool is_expiry = !is_other && ", scenario="adoption"),
    Fault("combined_writes_have_no_fence", "client/request.c",
          "bool is_expiry = ", "bool is_expiry = !is_other && ", scenario="combining"),
    Fault("passenger_keeps_its_own_fence", "client/combine.c",
          "passenger->request.fence = carrier->request.fence;", "", scenario="combining"),
    Fault("passenger_rides_under_another_layout", "client/combine.c",
          "first->version == second->version", "true", scenario="combining"),
    Fault("passenger_ignores_a_lost_reply", "client/request.c", "task.queued), share, outcome);",
          "task.queued), share, (sdbs__outcome){.kind = outcome.kind});", scenario="combining"),
    Fault("passenger_that_leaves_is_certain", "client/request.c",
          "if (ride == SDBS__ABOARD)", "if (false)", scenario="combining"),
    Fault("passenger_ignores_a_failure", "client/combine.c",
          "ride == SDBS__ARRIVED ? &carrier->task.error : NULL", "NULL", scenario="combining"),
    Fault("conditional_write_rides", "client/combine.c",
          "!sdbs__params_have_condition(&request->form)", "true", scenario="combining"),
    Fault("loop_keeps_no_order", "table/write_op.c",
          "!table->client->combines_writes ||", "true ||"),
    Fault("batch_waits_for_one_item_only", "engine/turn.c",
          "--later->held_back == 0", "later->held_back-- > 0", scenario="combining"),
    # L2
    Fault("wait_falls_unpublished", "migrate/migrator.c",
          "sdbs__now() + sdbs__publish_time(layout)",
          "sdbs__now() + SDBS__MS(layout->lease_ms + layout->margin_ms)"),
    Fault("wait_falls_after_any_publication", "route/timing.c",
          "layout->timing_version != published_version ||", ""),
    # M3
    Fault("shrunk_source_is_deleted", "migrate/finish.c",
          "if (!sdbs__migrator_empties(self, source)) {", "if (false) {"),
    Fault("emptied_source_is_kept", "migrate/finish.c", "if (!source->is_adopted)", "if (false)"),
    Fault("adopted_source_is_deleted", "migrate/finish.c", "if (!source->is_adopted)", "if (true)"),
    Fault("active_tag_is_merged", "migrate/plan.c",
          "if (sdbs__shard_is_active(layout, shards[i]))", "if (false)"),
    # M4
    Fault("copies_are_not_compared", "migrate/compare.c",
          "sdbs_status status = compare(&work);", "sdbs_status status = SDBS_OK;"),
    Fault("comparison_overlooks_strays", "migrate/compare.c",
          "sdbs__scan_find_stray(scan)", "NULL"),
    # D2
    Fault("abort_needs_no_journal", "migrate/finish.c",
          "*has_all = sdbs__await(&self->task) == SDBS_OK;", "sdbs__await(&self->task);"),
    Fault("journals_outlast_the_sources", "migrate/finish.c",
          "sdbs_status status = drop_journals(self);",
          "sdbs_status status = sdbs__migrator_wait_for_leases(self) < 0 || clear_sources(self) < 0"
          " ? self->task.error.status : drop_journals(self);"),
    # G6
    Fault("drop_trusts_the_listing", "admin/drop.c", "!self->has_deleted_once)", "false)",
          scenario="early-drop"),
    # S9
    Fault("vacated_location_is_not_swept", "migrate/finish.c",
          "if (sdbs__looks_left_over(found, self->lease.layout) &&", "if (false &&"),
    # F4
    Fault("switch_undoes_a_rotation", "migrate/migrator.c",
          "    return sdbs__migration_advance(next,",
          "sdbs__layout *old = NULL;"
          "if (change->phase == SDBS_SPLIT_SWITCHED &&"
          "    sdbs__layout_successor(&old, change->from->plan, edit->error) == SDBS_OK)"
          "    next->map = old->map, next->active = old->active,"
          "    next->mapped_tags = old->mapped_tags;"
          "return sdbs__migration_advance(next,"),
]
