"""Value functions: each lane's weights, and the gradients through which rules reach them."""
