import Tournaments
/-!
# Paper A, Theorem 1: Max-Win

"If the query point is from class i, Max-Win gives wrong prediction with probability at most
Σ_{j≠i} ε_ij." True as printed. A tie counts as wrong here, so it holds however ties are broken.
-/
variable {K : Type} [OrderedField K] {k : Nat}

def others (i : Fin k) : List (Fin k) := (classes k).filter (· ≠ i)

def votes (h : Tournament k) (a : Fin k) : Nat := (others a).countP (h a · = a)

/-- The classes with the most votes. Max-Win answers one of them. -/
def maxWin (h : Tournament k) : List (Fin k) :=
  (classes k).filter fun a => ∀ b, votes h b ≤ votes h a

theorem length_others (i : Fin k) : (others i).length = k - 1 := by
  have := List.length_erase_of_mem (List.mem_finRange i)
  rw [classes_nodup.erase_eq_filter] at this
  simpa [others, bne, Bool.beq_eq_decide_eq] using this

/-- A class that wins all its matches has `k - 1` votes, and every other class has fewer. -/
theorem votes_lt {h : Tournament k} {i a : Fin k} (wins : ∀ j ∈ others i, h i j = i)
    (other : a ≠ i) : votes h a < votes h i := by
  have all : votes h i = (others i).length := List.countP_eq_length.2 (by simpa using wins)
  have fewer : votes h a ≠ (others a).length := fun full => by
    have := List.countP_eq_length.1 full i (by simp [others, other.symm])
    have := wins a (by simp [others, other])
    grind [h.symm a i]
  have : votes h a ≤ (others a).length := List.countP_le_length
  grind [length_others]

/-- **Theorem 1.** -/
theorem max_win_bound (P : Law K (Tournament k)) (i : Fin k) :
    P.Pr (fun h => ∃ a ∈ maxWin h, a ≠ i) ≤ ∑ j ∈ others i, ε P i j := by
  simp only [ε, Law.Pr, ← P.E_sum]
  refine P.E_mono fun h => indicator_le_losses fun wins ⟨a, leads, other⟩ => ?_
  have := votes_lt wins other
  have : votes h i ≤ votes h a := of_decide_eq_true (List.mem_filter.1 leads).2 i
  omega

/-- **Theorem 1**, the uniform case. -/
theorem max_win_uniform (P : Law K (Tournament k)) (i : Fin k) (e : K) (small : ∀ j, ε P i j ≤ e) :
    P.Pr (fun h => ∃ a ∈ maxWin h, a ≠ i) ≤ (k - 1 : Nat) * e := by
  rw [← length_others i, ← sum_const]
  exact Std.le_trans (max_win_bound P i) (sum_le_sum fun j _ => small j)

/-- **Theorem 1**, over all classes, for any way of choosing among the classes with the most votes. -/
theorem max_win_overall (prior : Law K (Fin k)) (given : Fin k → Law K (Tournament k))
    (answer : Tournament k → Fin k) (leads : ∀ h, answer h ∈ maxWin h)
    (δ : K) (rows : ∀ i, ∑ j ∈ others i, ε (given i) i j ≤ δ) :
    (labelled prior given).Pr (fun point => answer point.2 ≠ point.1) ≤ δ := by
  refine overall_error prior given answer δ fun i =>
    Std.le_trans (Std.le_trans ((given i).E_mono fun h => ?_) (max_win_bound (given i) i)) (rows i)
  by_cases right : answer h = i
  · exact Std.le_trans (Std.le_of_eq (if_neg (not_not_intro right))) (indicator_nonneg _)
  · exact Std.le_of_eq ((if_pos right).trans (if_pos ⟨_, leads h, right⟩).symm)
