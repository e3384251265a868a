"""From the pool to findings: each rule spots signs, and signs are linked to their causes."""
